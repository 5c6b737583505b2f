"""What a lesson is written with: settings, steps, pacing, its data, and helpers that several share."""
