---
card_locked: true
card_erase_data: false
card_force_unlock: false
