# Shared data: every ship that names it bursts alike.
type: Blast
value:
  debris: effects/spark
  pieces: 48
