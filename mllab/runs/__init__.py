"""Recording a run, and what is made from recordings: frames, tables, comparisons, worksheets."""
