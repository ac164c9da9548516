"""The front end: one self-contained page that draws whatever data it is given, saved to a file or served live."""
