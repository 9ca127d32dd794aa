# The nodes' parameters at their defaults, but for those that launch arguments set.
# Copy what you need into a file of your own, and pass that as params_file:=FILE.
# Generated from the code by docs/build_reference.py.

/**/attention:
  ros__parameters:
    # Take faces in the corneal view that are no named target as the target 'face'
    reflected_faces: true
    # How long a target must be the likeliest for a look to start (0 to 5)
    settle: 0.05
    # The longest blink or loss of gaze that a look outlasts (0.1 to 10)
    max_gap: 0.6
    # Error radius of gaze that states none (0.001 to 1)
    assumed_error95: 0.035

/**/autofocus:
  ros__parameters:
    # Focus where the head will be, or where it was last seen (predictive, paper)
    method: "predictive"
    # The blur disc's diameter below which the motor rests (0 to 20)
    dead_band_px: 0.3
    # The time that a calibration sweep takes each way (0.5 to 60)
    sweep_seconds: 3.0

/**/corneal_view:
  ros__parameters:
    # A perspective about the gaze, or a panorama of 180 by 90 degrees that holds still
    # (perspective, panorama)
    projection: "perspective"
    # The view's height in pixels (32 to 2048)
    size: 256
    # The perspective's width (0.2 to 2.6)
    field_of_view: 1.4
    # The wide camera's upward tilt, to keep the view level (-80 to 80)
    camera_pitch_deg: 0.0
    # Subtract the iris from the reflection
    suppress_iris: true
    # Views a second, at most (0.1 to 240)
    rate: 10.0
    # Searches for faces a second; down to a quarter of that while none moves and nobody watches the
    # view (0.1 to 240)
    search_rate: 2.0

/**/eye_cropper:
  ros__parameters:
    # What the JPEG crops may take; their quality follows (0.5 to 100)
    gigabytes_per_hour: 3.9

/**/face_tracker:
  ros__parameters:
    # What the JPEG crops may take; their quality follows (0.5 to 100)
    gigabytes_per_hour: 3.9
    # Left, top, right and bottom (0 to 1) of the part of the picture in which the subject is
    # chosen; all zero for what the narrow cameras see, or else the whole picture (0 to 1)
    region: [0.0, 0.0, 0.0, 0.0]

/**/gaze_estimator:
  ros__parameters:
    # default weighs all cues; paper takes the limbus of a textbook eye, as Chong et al. do
    # (default, paper)
    method: "default"

/**/gaze_mapper:
  ros__parameters:
    # What solve fits: a model of 'gazegraph mapping fit'
    model: "default"
    # A YAML file of custom polynomials that model may name
    polynomials: ""
    # The camera's x, y in the screen's plane, where the screen runs from 0 to 1
    # camera: []
    # The lights' x0, y0, x1, y1, ... likewise; with camera they correct for distance
    # lights: []
    # solve refuses a calibration with a larger mean leave-one-out error (0 or more)
    max_error_deg: 3.0

/**/limbus_tracker:
  ros__parameters:
    # default fits sub-pixel edges; paper is Chong et al.'s Hough search and particle filter
    # (default, paper)
    method: "default"

/**/lsl_bridge:
  ros__parameters:
    # The streams are called this, then Gaze, Events or Markers
    name: "gazegraph"
    # The name of the marker stream to record; empty records every stream of type Markers
    markers_from: ""
    # The graph's network:=, which must allow other computers
    network: "local"

/**/narrow_camera:
  ros__parameters:
    # Exposure time; 0 keeps the camera's (0 to 0.5)
    exposure: 0.0
    # Gain in the device's own units, or dB in the simulator; -1 keeps the camera's (-1 to 65535)
    gain: -1.0
    # Pixels to ask of a device; 0 takes the calibration's (0 or more)
    width: 0
    # Pixels to ask of a device; 0 takes the calibration's (0 or more)
    height: 0
    # A device's four-letter format, such as MJPG or GREY
    pixel_format: ""
    # Play a video or folder again and again
    loop: false

/**/player:
  ros__parameters:
    # Wait before the start, for subscribers to connect (0 or more)
    delay: 1.5
    # The rig to play, if the bag holds several
    bag_namespace: ""
    # Our topics' names in the bag, as 'TOPIC:=RECORDED ...'
    remap: ""

/**/pupil_tracker:
  ros__parameters:
    # The eye that the camera sees (left, right)
    eye: "right"
    # The narrowest pupil to look for, in pixels; raise it to search large images faster (8 to 400)
    smallest_pupil_px: 16.0

/**/recalibrator:
  ros__parameters:
    # default corrects only when that is a safe bet; paper is SacCalib as published, with no such
    # check; none learns nothing (default, paper, none)
    method: "default"
    # for method paper: a file from `gazegraph saccalib train`
    forest: ""
    # head movement after which all evidence is forgotten (0.001 or more)
    head_tolerance: 0.025

/**/robot_bridge:
  ros__parameters:
    # The robot's frame that carries the rig; empty if its URDF has the gaze's frame
    parent_frame: ""
    # x, y, z, roll, pitch and yaw of the camera in parent_frame, with x out of the lens, z up
    mount: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    # Ends the names of the face_, gaze_ and focus_ frames; empty: gazegraph and namespace
    face_id: ""
    # The subject's ROS4HRI id; empty takes the tracked person who is where the eyes are
    person_id: ""

/**/tobii_driver:
  ros__parameters:
    # Use Tobii's SDK 1, which the TX300 and older models need
    legacy: false
    # Whose gaze to take (both, left, right)
    eye: "both"
    # The error radius stated on each sample, since trackers state none (0 or more)
    error95_deg: 2.0

/**/wide_camera:
  ros__parameters:
    # Exposure time; 0 keeps the camera's (0 to 0.5)
    exposure: 0.0
    # Gain in the device's own units, or dB in the simulator; -1 keeps the camera's (-1 to 65535)
    gain: -1.0
    # A device's four-letter format, such as MJPG or GREY
    pixel_format: ""
