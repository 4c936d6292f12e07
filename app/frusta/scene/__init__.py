"""The document, what is in it, and the frame that the page draws."""
