"""What the scripts in train/ share."""
