"""Checks of dimex against Paddle itself. They need the paddlepaddle package."""
