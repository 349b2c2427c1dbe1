INCLUDE memory.x
ENTRY(reset)

/* QEMU's RAM starts as zeros, and no program has initialised data. */
SECTIONS
{
  .vector_table : { LONG(_stack_start) KEEP(*(.vectors)) } > FLASH
  .text : { *(.text*) } > FLASH
  .rodata : { *(.rodata*) } > FLASH
  .bss : { *(.bss*) . = ALIGN(4); __sheap = .; } > RAM
  /DISCARD/ : { *(.ARM.exidx*) }
}
_stack_start = ORIGIN(RAM) + LENGTH(RAM);
