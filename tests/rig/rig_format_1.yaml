format: gazegraph/rig
version: 1
subject_distance_m: 0.5
wide: {frame_id: wide_optical_frame, width_px: 640, height_px: 480, focal_length_px: 600}
narrow:
  - name: narrow
    frame_id: narrow_optical_frame
    width_px: 2048
    height_px: 1536
    focal_length_px: 10000
    position_m: [0, 0.04, 0]
    rotation_deg: [0, 0, 0]
    focal_length_mm: 35
    f_number: 5.6
    motors:
      grbl: {axis: X, travel: [-19, -1], speed: 10}
  - name: narrow2
    frame_id: narrow2_optical_frame
    width_px: 2048
    height_px: 1536
    focal_length_px: 10000
    position_m: [0.04, 0.04, 0]
    rotation_deg: [0, 4, 0]
    focal_length_mm: 35
    f_number: 5.6
