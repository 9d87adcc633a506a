# A booking service for clinics, as it was specified.
characteristics:
  performance_efficiency:
    relevance: high
    target: Slot search p95 < 0.5 s; 300 requests per second
    rationale: Patients compare many slots before they book.
  interaction_capability:
    relevance: high
    target: WCAG 2.1 AA
    rationale: Many patients are old or unwell.
  reliability:
    relevance: high
    target: 99.99% monthly uptime; RTO 4h; RPO 15min # asked for by sales
    rationale: A missed booking is a missed appointment.
  security:
    relevance: high
    targets:
      - TLS 1.2+
      - Breach notification within 5 days
      - Data subject requests are answered within 30 days
      - Staff see only their own clinic's patients
    rationale: Bookings reveal health.
