"""The `report.` keys, from what is typed or written to the `ReportOptions` of a plan."""
