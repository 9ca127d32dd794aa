# One eye of a Person. Pixels are those of the picture as it was sent.

uint8 side                  # 0 for the person's own left, 1 for their right
uint8 status                # as in Gaze: VALID, BLINK, or OUT_OF_VIEW if hidden or cut off
geometry_msgs/Point centre  # m; between the eye's corners
float64 u                   # px; the same point
float64 v                   # px
float64 iris_u              # px; good to a tenth of the radius or so; NaN if not measured
float64 iris_v              # px
float64 iris_radius         # px
float64[] lids              # px; u, v of 16 points from the outer corner along the lower lid
                            # to the inner corner (point 8) and back; empty if not measured
float64 openness            # the gap between the lids over the eye's width; about 0.3 when open
