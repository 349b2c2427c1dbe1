/* The nRF51822 of the BBC micro:bit, which QEMU models, with six times the RAM for the cues' sake.
   The end of its flash is a slot for a model. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 216K
  MODEL : ORIGIN = 0x00036000, LENGTH = 40K
  RAM : ORIGIN = 0x20000000, LENGTH = 96K
}
_model_start = ORIGIN(MODEL);
_model_end = ORIGIN(MODEL) + LENGTH(MODEL);
