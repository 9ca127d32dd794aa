# The cameras of a corneal rig. This one is the simulator's; `gazegraph rig plan` writes yours,
# and `gazegraph rig poses` and `gazegraph focus calibrate` put measured values in it.
format: gazegraph/rig
version: 1

subject_distance_m: 0.5        # to the eyes; the lens rests here until it has seen a face

# Sizes and focal lengths serve planning, focusing and simulation. Gaze uses camera_info.
wide:
  frame_id: wide_optical_frame # x right, y down, z forward; gaze is given in this frame
  width_px: 640
  height_px: 480
  focal_length_px: 600

narrow:                        # one entry for each camera; the name is its topics' prefix
  - name: narrow
    frame_id: narrow_optical_frame
    width_px: 2048
    height_px: 1536
    focal_length_px: 10000
    position_m: [0, 0.04, 0]   # in the wide camera's frame
    rotation_deg: [0, 0, 0]    # rotation vector: about x (tilt up), y (pan right) and z (roll)
    focal_length_mm: 35
    f_number: 5.6
    # The focus motor, under the name of its controller. Leave it out for a fixed-focus lens.
    # position = at_infinity + per_mm * (mm that the lens stands out from its focus at infinity)
    motors:
      scf4:                    # steps; homing sets the counter to 32000 at the limit sensor
        axis: B
        travel: [24000, 42000] # the motor is never sent outside
        speed: 10000           # per second
        at_infinity: 21000
        per_mm: 4000
        setup: [M240 B600]     # the lens's own currents, thresholds and speed, sent before homing
        simulated: true        # refuses real ports, where this travel could ram an end stop
      grbl:                    # mm of machine position, which is negative after homing
        axis: X
        travel: [-19, -1]
        speed: 10
        at_infinity: 2
        per_mm: -4
        simulated: true
