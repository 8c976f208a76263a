components:
  Old: {hp: 12, Mood: angry, grid.2.1.level: 40, part: ".:Empty"}
  Empty:
  Hollow:
  class: {int: 1, int_: 2, a b: 3, a-b: 4, a_b: 5, 速度: 6, 2d: 7, delta_t: 8}
