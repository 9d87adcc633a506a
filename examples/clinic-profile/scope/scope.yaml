selected_capabilities:
  - capability_slug: slot-search
