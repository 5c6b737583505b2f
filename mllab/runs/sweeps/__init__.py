"""Many runs of one lesson: their outcomes, and the chart that compares them."""
