# One file for each epic. A constraint that is stricter than the profile tightens it.
id: EPIC-checkout-001
intent:
  constraints:
    - Checkout responds within 500 milliseconds at the 95th percentile
