/* The memory that mps2-an385, mps2-an386 and mps3-an547 all have. The last has
   little at address 0, so the weights are in RAM, where QEMU loads them. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  ram (rw) : ORIGIN = 0x21000000, LENGTH = 4M
}

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } > flash
  .rodata : { *(.rodata*) } > ram
  .bss (NOLOAD) : { *(.bss*) } > ram
  /DISCARD/ : { *(.ARM.exidx*) }
}

ENTRY(main)
stack_top = ORIGIN(ram) + LENGTH(ram);

/* The compiler calls these where it knows the alignment. */
__aeabi_memcpy4 = __aeabi_memcpy;
__aeabi_memcpy8 = __aeabi_memcpy;
__aeabi_memset4 = __aeabi_memset;
__aeabi_memset8 = __aeabi_memset;
__aeabi_memclr4 = __aeabi_memclr;
__aeabi_memclr8 = __aeabi_memclr;
