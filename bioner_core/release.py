"""This release's number, apart from the package's front so that any module can read it."""

RELEASE = "0.1.0"
