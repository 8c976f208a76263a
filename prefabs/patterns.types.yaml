# What turns a gun's fire into a pattern.
Spread:
  fields:
    shots: {type: u16, default: 1}
    degrees: {type: f32, default: 360, min: 0, max: 360, description: The arc that they share.}

Spin:
  fields:
    degrees_per_second: f32
