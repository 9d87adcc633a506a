# What the project has committed to. No refinement goes below a pin.
grounded_tools:
  nfr_floors:
    - characteristic: reliability
      target: 99.9% monthly uptime

# Any of HIPAA, PCI DSS, SOC 2 and GDPR. Each brings its floors, which are not legal advice.
compliance: []
