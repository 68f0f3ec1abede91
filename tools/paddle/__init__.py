"""Checks of dimex against Paddle itself. They need the paddlepaddle package."""

import os

os.environ.setdefault("GLOG_minloglevel", "2")  # Paddle logs each executor that it makes.
