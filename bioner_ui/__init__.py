"""The two front ends of `bioner_core`: the command line and the web app."""
