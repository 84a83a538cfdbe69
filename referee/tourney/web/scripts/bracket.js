// Lets the arrow keys step through a knockout's bracket, wherever the focus is.

const STRIDES = { ArrowLeft: -1, ArrowRight: 1 };

/** Shows the next or the previous step. It stops at the ends, so that going back never gives the results away. */
export function stepBracket(event) {
  const stride = STRIDES[event.key];
  if (!stride || event.ctrlKey || event.metaKey || event.altKey) return;
  const bracket = document.getElementById("bracket");
  if (!bracket?.offsetParent || event.target.matches("input:not([name=bracket-step]), select, textarea")) return;
  event.preventDefault();
  const steps = [...bracket.querySelectorAll("[name=bracket-step]")];
  const next = steps[steps.findIndex((step) => step.checked) + stride];
  next?.click();
  next?.focus();
}
