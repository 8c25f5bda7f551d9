"""The two HTML pages: the explorer and the audit report."""
