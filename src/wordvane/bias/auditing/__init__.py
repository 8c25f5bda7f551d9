"""The audit: every measure before and after debiasing, with its conclusions."""
