"""The methods, a folder each. They are registered in `models/method_table.py`."""
