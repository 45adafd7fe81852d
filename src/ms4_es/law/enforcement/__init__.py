"""Who was told what, and when: violations, service, the time to correct and citations. Fines follow from these."""
