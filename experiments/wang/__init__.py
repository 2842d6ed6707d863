"""The experiments of Wang, Hoi and He (2011), Sections 3 and 5.1 to 5.6."""
