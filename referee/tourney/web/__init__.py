"""Makes and serves the web pages: the report, replays, and the table at which a person plays.

Python makes all that takes the rules: views, words and chances. The scripts only draw them.
"""
