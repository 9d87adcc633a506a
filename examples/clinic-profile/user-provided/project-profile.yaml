grounded_tools:
  nfr_floors:
    - characteristic: security
      target: TLS 1.3
compliance: [GDPR]
