---
server_admins: ["{{ ansible_user | default(lookup('env', 'USER'), true) | default('root', true) }}"]
server_settings: {}
server_console_password: ""
server_stations: []
server_packages: []
server_python: python3.14
server_python_packages: []
