# What is in scope. This file must exist; the targets come from the epics beside it.
selected_capabilities:
  - capability_slug: checkout
