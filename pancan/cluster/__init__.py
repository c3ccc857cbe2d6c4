"""G-DESC-E, and the methods it is compared with."""
