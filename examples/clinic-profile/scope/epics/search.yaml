id: EPIC-search-001
intent:
  constraints:
    - Slot search answers within 200 ms at the 95th percentile
    - Clinics in 12 countries are listed
