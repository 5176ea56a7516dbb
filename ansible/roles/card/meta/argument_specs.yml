---
argument_specs:
  main:
    short_description: Trim the boot, lock the card against power cuts, and check the real mounts
    description: Run it last, in a play that began with the unlock entry point.
    options:
      card_locked: &locked
        type: bool
        default: true
        description: Make the system read-only, if the card has a data area. False leaves it writable.
      card_work_done:
        type: bool
        description: Whether the play succeeded. If not, the box is locked all the same, and the next run unlocks it.
  unlock:
    short_description: Make the system writable, unless it is up to date, and mount the data area
    options:
      card_locked: *locked
      card_erase_data:
        type: bool
        default: false
        description: Format the data area afresh if it cannot be mounted. One that mounts is never erased.
      card_force_unlock:
        type: bool
        default: false
        description: Unlock even if the checkout and the inventory are as they were at the last run.
  uninstall:
    short_description: Leave the system writable and undo the trimming. The data area stays
    options: {}
