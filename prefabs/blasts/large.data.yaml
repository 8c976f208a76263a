type: Blast
base: blasts/small
value:
  pieces: 160
