# A product's quality targets, and all that may change them. `gatewright profile` never changes this
# file. It writes a refined copy to architecture/quality-profile.yaml, with a log of every change.

# Write targets as you would say them. Say what must hold, not how. The other characteristics are
# functionality, compatibility, flexibility and safety.
targets:
  performance:
    - Checkout p95 < 800ms
    - 200 requests per second
  reliability:
    - 99.5% monthly uptime
    - RTO 4h; RPO 15min
  security:
    - TLS 1.2+; AES-256 at rest
  usability:
    - WCAG 2.1 AA
  maintainability:
    - Test coverage at least 80%

# All that follows is optional.

# What the project has committed to. No refinement goes below a pin.
pins:
  reliability: 99.9% monthly uptime

# The limits of each system that the architecture has chosen. They cap the targets.
systems:
  database:
    - Published SLA of 99.95% monthly uptime
    - Up to 2,000 transactions per second

# The constraints of each epic. One that is stricter than a target tightens it.
epics:
  checkout:
    - Checkout responds within 500 milliseconds at the 95th percentile

# Any of HIPAA, PCI DSS, SOC 2 and GDPR. Each brings its floors, which are not legal advice.
compliance: []
