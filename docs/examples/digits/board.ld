MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 64K
}

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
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
