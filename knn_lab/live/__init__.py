"""A live class, with no framework: what students follow, what they are asked, and what they send."""
