# What regulations ask of a quality profile. This is not legal advice.
#
# A floor with a figure tightens a target of that metric, or is added. One without a figure is added
# unless the profile already has one of the phrases in `met_by`, where a closing * lets a word go on.
# No clause here sets an uptime, an RTO, an RPO, a TLS version or a key length, so no floor does.
version: 1
floors:
  - {regulation: HIPAA, clause: "45 CFR 164.316(b)(2)(i)", characteristic: security, target: "Required documentation is kept at least 6 years"}
  - {regulation: HIPAA, clause: "45 CFR 164.404(b)", characteristic: security, target: "Individuals are notified of a breach within 60 days"}
  - {regulation: HIPAA, clause: "45 CFR 164.312(a)(2)(i)", characteristic: security, target: "Each user has a unique id", met_by: ["unique user*", "unique id*", "unique account*", "individual account*", "named account*", "no shared account*"]}
  - {regulation: HIPAA, clause: "45 CFR 164.312(b)", characteristic: security, target: "Activity on health data is recorded for audit", met_by: ["audit*"]}
  - {regulation: HIPAA, clause: "45 CFR 164.312(d)", characteristic: security, target: "Whoever seeks access to health data is authenticated", met_by: ["authenticat*", "mfa", "2fa", "multi-factor", "sso"]}
  - {regulation: HIPAA, clause: "45 CFR 164.308(a)(7)(ii)(A)", characteristic: reliability, target: "Health data has a backup plan", met_by: ["backup*", "backed up", "back-up*", "rpo"]}
  - {regulation: HIPAA, clause: "45 CFR 164.308(a)(7)(ii)(B)", characteristic: reliability, target: "There is a disaster recovery plan", met_by: ["disaster recovery", "recovery plan*", "rto"]}

  - {regulation: PCI DSS, clause: "4, requirement 3.5.1", characteristic: security, target: "Stored card numbers are unreadable", met_by: ["unreadable", "tokenis*", "tokeniz*", "at rest", "data_at_rest", "no card data", "never stored"]}
  - {regulation: PCI DSS, clause: "4, requirement 4.2.1", characteristic: security, target: "Card data has strong cryptography on public networks", met_by: ["strong cryptography", "tls 1.2", "tls 1.3", "tlsv1.2", "tlsv1.3"]}
  - {regulation: PCI DSS, clause: "4, requirement 8.2.6", characteristic: security, target: "Inactive accounts are disabled within 90 days"}
  - {regulation: PCI DSS, clause: "4, requirement 8.2.8", characteristic: security, target: "Idle sessions end after 15 minutes"}
  - {regulation: PCI DSS, clause: "4, requirement 8.3.4", characteristic: security, target: "Accounts lock after at most 10 failed attempts"}
  - {regulation: PCI DSS, clause: "4, requirement 8.3.4", characteristic: security, target: "A lockout lasts at least 30 minutes"}
  - {regulation: PCI DSS, clause: "4, requirement 8.3.6", characteristic: security, target: "Passwords have at least 12 characters"}
  - {regulation: PCI DSS, clause: "4, requirement 8.4.2", characteristic: security, target: "Access to the cardholder data environment needs MFA", met_by: ["mfa", "2fa", "multi-factor", "multifactor", "two-factor"]}
  - {regulation: PCI DSS, clause: "4, requirement 10.5.1", characteristic: security, target: "Audit logs are kept at least 12 months"}

  - {regulation: SOC 2, clause: "CC6.1", characteristic: security, target: "Access to protected data is controlled", met_by: ["access control*", "is controlled", "rbac", "role-based", "least privilege", "authoriz*", "authoris*"]}
  - {regulation: SOC 2, clause: "CC6.7", characteristic: security, target: "Data is protected in transit", met_by: ["in transit", "data_in_transit", "tls*", "mtls", "https"]}
  - {regulation: SOC 2, clause: "CC7.2", characteristic: security, target: "Systems are monitored for anomalies", met_by: ["anomal*", "intrusion detection", "security monitoring", "siem"]}
  - {regulation: SOC 2, clause: "A1.2", characteristic: reliability, target: "Data has backups", met_by: ["backup*", "backed up", "back-up*", "rpo"]}
  - {regulation: SOC 2, clause: "A1.3", characteristic: reliability, target: "Recovery is tested", met_by: ["recovery is tested", "tested recovery", "recovery test*", "restore test*", "recovery drill*", "restore drill*", "restores are tested", "dr test*"]}

  - {regulation: GDPR, clause: "Art. 33(1)", characteristic: security, target: "The authority is notified of a breach within 72 hours where feasible"}
  - {regulation: GDPR, clause: "Art. 12(3)", characteristic: security, target: "Data subject requests are answered within one month"}
  - {regulation: GDPR, clause: "Art. 32(1)(c)", characteristic: reliability, target: "Access to personal data can be restored in good time", met_by: ["restor*", "rto", "disaster recovery"]}
