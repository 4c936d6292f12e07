"""Camera geometry in plain numpy, in one internal convention.

View space has x right, y up and z backward. Clip space has y up and reversed depth: z = w on the
near plane and z = 0 on the far one. Reversed depth keeps both planes exact for any ratio of far to
near. Pixels start at the image's top-left corner, so the first centre is at 0.5.
"""
