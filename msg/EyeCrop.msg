# One eye's picture. It is compressed before tracking, so a bag holds the very pixels tracked.

EyeCamera view                     # side, camera and depth
sensor_msgs/CompressedImage image  # JPEG, colour or grey
