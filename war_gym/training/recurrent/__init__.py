"""The options, network and memories of `train/recurrent.py`."""
