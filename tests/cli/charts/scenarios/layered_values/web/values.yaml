dropped: 1
kept: 1
