// The participant's window. The live page draws on its canvas.

onclick = () => document.getElementById("stimuli").requestFullscreen();

// Again and again, as the live page forgets this window when it is reloaded.
const introduce = () => opener && (opener.participantWindow = window);
introduce();
setInterval(introduce, 500);
