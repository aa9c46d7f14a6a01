"""Token classification: for each type, whether each word begins a mention, continues one or not."""
