"""One stand-in device, behind the native half of tobii-research or in TittaPy's place."""

import time
from collections import deque
from enum import Enum
from types import SimpleNamespace

import numpy as np

ADDRESS, SERIAL, MODEL = "tet-tcp://127.0.0.1", "TPSP1-0101", "Tobii Pro Spectrum"
RATES = 60.0, 300.0, 1200.0
OK, CONNECTION_FAILED, OPERATION_FAILED = 0, 204, 214


class Device:
    """What a test sets up and looks at. Its screen stands upright on the tracker."""

    def __init__(self):
        self.present, self.sees_eyes, self.calibrating = True, True, False
        self.rate, self.calibration, self.spots, self.searches = 60.0, b"factory", [], 0
        self.area = {
            "top_left": (-264.0, 317.0, 0.0),
            "top_right": (264.0, 317.0, 0.0),
            "bottom_left": (-264.0, 20.0, 0.0),
        }
        self.listeners = {}

    @staticmethod
    def clock():
        return time.monotonic_ns() // 1000 + 77_000_000

    def send(self, left=(0.25, 0.5), right=(0.27, 0.5), age_us=0):
        sample = {"system_time_stamp": self.clock() - age_us, "device_time_stamp": 5}
        for side, point, x in (("left", left, -30.0), ("right", right, 30.0)):
            sample |= {
                f"{side}_gaze_point_on_display_area": point or (0.0, 0.0),
                f"{side}_gaze_point_validity": int(bool(point)),
                f"{side}_gaze_origin_in_user_coordinate_system": (x, 100.0, 600.0),
                f"{side}_gaze_origin_validity": 1,
                f"{side}_pupil_diameter": 3.5,
                f"{side}_pupil_validity": int(side == "left"),
            }
        self.listeners["gaze"](sample)

    def notify(self, news):
        self.listeners["notification"](news)

    def collect(self, x, y):
        assert self.calibrating
        if self.sees_eyes:
            self.spots.append((float(np.float32(x)), float(np.float32(y))))
        return OK if self.sees_eyes else OPERATION_FAILED

    def discard(self, x, y):
        self.spots.remove((float(np.float32(x)), float(np.float32(y))))

    def compute(self):
        """Return each spot with the gaze on it, a hundredth of the screen too far right."""
        self.calibration = repr(self.spots).encode()
        return [((x, y), (x + 0.01, y)) for x, y in self.spots]

    def set_calibrating(self, on):
        assert on != self.calibrating
        self.calibrating, self.spots = on, []


class ResearchNative:
    """Answers the calls that tobii-research's Python layer makes to its C extension."""

    def __init__(self, device):
        self.device = device

    def startup(self):
        pass

    cleanup = terminate = get_sdk_version = startup

    def call_function(self, name, arguments, answer):
        if name in (
            "get_system_time_stamp",
            "find_all_eyetrackers",
            "get_sdk_version",
            "terminate",
        ):
            answer((OK, getattr(self, name)()))
        elif not self.device.present:
            answer((CONNECTION_FAILED,))
        elif name == "screen_based_calibration_collect_data":
            answer((self.device.collect(*arguments[1:]),))
        else:
            answer((OK, self._carry_out(name, *arguments)))
        return OK

    def get_system_time_stamp(self):
        return self.device.clock()

    def find_all_eyetrackers(self):
        self.device.searches += 1
        return [self._description()] if self.device.present else []

    def _description(self):
        return dict.fromkeys(("device_name", "firmware_version", "runtime_version"), "") | {
            "address": ADDRESS,
            "serial_number": SERIAL,
            "model": MODEL,
            "device_capabilities": ("capability_can_do_screen_based_calibration",),
            "core_eyetracker": object(),
        }

    def _carry_out(self, name, first, *rest):
        device = self.device
        return {
            "get_device": self._description,
            "get_display_area": lambda: device.area,
            "get_gaze_output_frequency": lambda: device.rate,
            "get_all_gaze_output_frequencies": lambda: RATES,
            "set_gaze_output_frequency": lambda: setattr(device, "rate", *rest),
            "subscribe_to": lambda: self._subscribe(first, rest[1]),
            "unsubscribe_from": lambda: first == 1 and device.listeners.pop("gaze"),
            "calibration_enter_calibration_mode": lambda: device.set_calibrating(True),
            "calibration_leave_calibration_mode": lambda: device.set_calibrating(False),
            "screen_based_calibration_discard_data": lambda: device.discard(*rest),
            "calibration_compute_and_apply": device.compute,
            "screen_based_calibration_get_calibration_points": self._points,
            "calibration_retrieve": lambda: device.calibration,
            "calibration_apply": lambda: setattr(device, "calibration", *rest),
        }[name]()

    def _subscribe(self, stream, callback):
        def notify(news):
            callback({"notification_type": f"eyetracker_notification_{news}"})

        name, listener = {1: ("gaze", callback), 5: ("notification", notify)}.get(stream, ("", 0))
        self.device.listeners[name] = listener

    def _points(self):
        return [
            {"position": spot, "left_sample_position": gaze, "left_validity": 1}
            | {"right_sample_position": (9.0, 9.0), "right_validity": -1}
            for spot, gaze in self.device.compute()
        ]


TITTA_ENUMS = {
    "calibration_action": "enter collect_data discard_data compute get_calibration_data "
    "apply_calibration_data exit",
    "calibration_status": "success failure",
    "calibration_eye_validity": "valid_and_used invalid_and_not_used",
    "notification_type": "connection_lost display_area_changed stream_buffer_overflow",
}
Action, Outcome, Validity, News = (Enum(name, members) for name, members in TITTA_ENUMS.items())


def titta_module(device):
    """TittaPy has no Python layer. A test holds these names equal to the real module's."""

    def find():
        device.searches += 1
        return [{"serial_number": SERIAL, "address": ADDRESS}] if device.present else []

    return SimpleNamespace(
        EyeTracker=lambda _: TittaEyeTracker(device),
        find_all_eye_trackers=find,
        get_system_timestamp=device.clock,
    )


class TittaEyeTracker:
    model, serial_number, supported_frequencies = MODEL, SERIAL, RATES
    display_area = property(lambda self: self._device.area)
    frequency = property(
        lambda self: self._device.rate, lambda self, rate: setattr(self._device, "rate", rate)
    )

    def __init__(self, device):
        if not device.present:
            raise RuntimeError("Cannot get eye tracker\nError code: 204: connection failed")
        self._device, self._samples, self._news, self._answers = device, [], [], deque()
        device.listeners["notification"] = lambda news: self._news.append(News[news])

    def start(self, stream):
        self._device.listeners[stream] = lambda sample: self._samples.append(sample)
        return True

    def stop(self, stream, clear_buffer):
        del self._device.listeners[stream]

    def consume_N(self, stream):  # noqa: N802
        if stream == "notification":
            news, self._news = self._news, []
            return {"notification_type": news}
        samples, self._samples = self._samples, []

        def column(key):
            return np.array([sample[key] for sample in samples])

        columns = {"system_time_stamp": column("system_time_stamp")}
        for side in ("left", "right"):
            columns[f"{side}_pupil_diameter"] = column(f"{side}_pupil_diameter")
            for part in ("gaze_point", "gaze_origin", "pupil"):
                columns[f"{side}_{part}_valid"] = column(f"{side}_{part}_validity").astype(bool)
            for theirs, ours, axes in (
                ("gaze_point_on_display_area", "gaze_point_on_display_area", "xy"),
                ("gaze_origin_in_user_coordinate_system", "gaze_origin_in_user_coordinates", "xyz"),
            ):
                values = column(f"{side}_{theirs}").reshape(-1, len(axes)).T
                columns |= {f"{side}_{ours}_{a}": v for a, v in zip(axes, values, strict=True)}
        return columns

    def is_in_calibration_mode(self, issue_error_if_not):
        return self._device.calibrating

    def enter_calibration_mode(self, do_monocular):
        return self._switch(True, Action.enter)

    def leave_calibration_mode(self):
        return self._switch(False, Action.exit)

    def calibration_collect_data(self, coordinates):
        self._answer(Action.collect_data, self._device.collect(*coordinates))

    def calibration_discard_data(self, coordinates):
        self._device.discard(*coordinates)
        self._answer(Action.discard_data)

    def calibration_compute_and_apply(self):
        points = [
            {"position_on_display_area_x": x, "position_on_display_area_y": y}
            | self._calibration_samples("left", *gaze, Validity.valid_and_used)
            | self._calibration_samples("right", 9.0, 9.0, Validity.invalid_and_not_used)
            for (x, y), gaze in self._device.compute()
        ]
        self._answer(
            Action.compute, calibration_result={"status": Outcome.success, "points": points}
        )

    def calibration_get_data(self):
        data = {"calibration_data": list(self._device.calibration)}
        self._answer(Action.get_calibration_data, **(data if self._device.calibration else {}))

    def calibration_apply_data(self, cal_data):
        self._device.calibration = bytes(cal_data)
        self._answer(Action.apply_calibration_data)

    def calibration_retrieve_result(self):
        return self._answers.popleft() if self._answers else None

    @staticmethod
    def _calibration_samples(side, x, y, validity):
        name = f"samples_{side}_position_on_display_area"
        return {f"{name}_x": [x], f"{name}_y": [y], f"samples_{side}_validity": [validity]}

    def _switch(self, on, action):
        if changes := on != self._device.calibrating:
            self._device.set_calibrating(on)
            self._answers.append({"work_item": {"action": action}, "status": OK})
        return changes

    def _answer(self, action, status=OK, **more):
        if not self._device.calibrating:
            raise RuntimeError("you have not entered calibration mode")
        self._answers.append({"work_item": {"action": action}, "status": status, **more})
