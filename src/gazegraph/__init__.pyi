from .analysis.quality import quality as quality
from .analysis.recalibrated import recalibrate as recalibrate
from .analysis.saccalib import train_saccalib as train_saccalib
from .analysis.study import looking_time as looking_time
from .analysis.tracking.track import track as track
from .corneal.close_ups import calibrate_close_ups as calibrate_close_ups
from .corneal.close_ups import track_close_ups as track_close_ups
from .corneal.limbus.limbus_table import find_limbus as find_limbus
from .errors import GazegraphError as GazegraphError
from .errors import InputError as InputError
from .infrared.pupil_table import find_pupils as find_pupils
from .live.experiment import Experiment as Experiment
from .mapping.jobs import apply_mapping as apply_mapping
from .mapping.jobs import compare_mappings as compare_mappings
from .mapping.jobs import fit_mapping as fit_mapping
from .recordings.bag_reader import open_bag as open_bag
from .recordings.gaze_events import find_events as find_events
from .recordings.gaze_files import read_gaze_file as read_gaze_file
from .recordings.gaze_samples import GazeOptions as GazeOptions
from .saccades.events import detect_events as detect_events
from .sim.examples import example_file as example_file
from .views.export import export as export
from .views.report import report as report

__version__: str
