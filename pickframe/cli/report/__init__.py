"""The page that `pickframe replay --report` writes."""
