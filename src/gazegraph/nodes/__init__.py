"""The ROS 2 shells round the stages: the only code that imports rclpy."""
