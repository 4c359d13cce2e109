/* Puts Weft and the standard library's inline functions after the program's own code. Given a chain
   of calls, weft-posix can then tell by address which is the first that the user wrote. */
SECTIONS {
  .text.library : {
    weft_library_code = .;
    *(.text._ZSt* .text._ZNSt* .text._ZNKSt* .text._ZNVSt* .text._ZNKRSt* .text._ZZNSt* .text._ZZSt*
      .text._ZN9__gnu_cxx* .text._ZNK9__gnu_cxx* .text._ZL*__gthread_* .text._ZN*6__pstl*
      .text._ZnwmPv .text._ZZZSt* .text._ZZNKSt* .text._ZNSa* .text._ZZZNSt*)
    *libweft-posix.a:*(.text .text.*)
  }
} INSERT AFTER .text;
