---
card_boot: /boot/firmware
card_etc: /etc
card_data: /var/lib/newscomm
card_stamp_file: "{{ card_data }}/.locked-with"
card_upper: /media/root-rw/overlay
card_started_file: /run/newscomm-play-started
# Without recurse=0 the overlay would cover the data area too.
card_overlay: overlayroot=tmpfs:recurse=0
# nofail: a box whose data area is beyond repair still boots, and can be logged in to.
card_data_options: noatime,lazytime,nofail,errors=remount-ro,x-systemd.device-timeout=30s

card_idle_units:
  - apt-daily.timer
  - apt-daily-upgrade.timer
  - dphys-swapfile.service
  - dpkg-db-backup.timer
  - e2scrub_all.timer
  - e2scrub_reap.service
  - keyboard-setup.service
  - man-db.timer
  - ModemManager.service
  - rpi-eeprom-update.service
  - triggerhappy.service
  - triggerhappy.socket
  - udisks2.service

card_files:
  systemd/journald.conf.d/90-newscomm.conf: |
    [Journal]
    Storage=volatile
    RuntimeMaxUse=16M
  rpi/swap.conf.d/90-newscomm.conf: |
    # Trixie would also swap to a file on the card.
    [Main]
    Mechanism=zram
  systemd/system/systemd-remount-fs.service.d/newscomm.conf: |
    # An overlay cannot be remounted.
    [Unit]
    ConditionKernelCommandLine=!overlayroot
  e2fsck.conf: |
    # A Pi has no clock, and a date in the future is no reason for a full check.
    [options]
    broken_system_clock = true
  cloud/cloud-init.disabled: |
    Its work was done at the first boot.
