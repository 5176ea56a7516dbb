---
card_locked: true
card_erase_data: false
card_force_unlock: false
# The box role's last step sets box_reach.
card_work_done: "{{ box_reach.rc | default(1) == 0 }}"
