import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * A Java agent that binds every server socket to loopback. The shuffle service and the application
 * master listen on all interfaces, and Hadoop has no property to change that.
 */
public final class Loopback implements ClassFileTransformer {
  private static final String BIND =
      "(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V";
  private static final int ADDRESS_ARGUMENT = 2;
  private static final int ASM_LEVEL =
      (System.getProperty("java.version").startsWith("1.") ? 5 : 8) << 16;

  private boolean patched;

  public static void premain(String options, Instrumentation jvm) throws Exception {
    Class<?> net = Class.forName("sun.nio.ch.Net");
    Loopback agent = new Loopback();
    jvm.addTransformer(agent, true);
    jvm.retransformClasses(net);
    jvm.removeTransformer(agent);
    if (!agent.patched) {
      throw new IllegalStateException("this JDK's sun.nio.ch.Net has no bind" + BIND);
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] code) {
    if (!"sun/nio/ch/Net".equals(name)) {
      return null;
    }
    ClassWriter out = new ClassWriter(0);
    new ClassReader(code).accept(new ClassVisitor(ASM_LEVEL, out) {
      @Override
      public MethodVisitor visitMethod(
          int access, String method, String type, String signature, String[] thrown) {
        MethodVisitor body = super.visitMethod(access, method, type, signature, thrown);
        if (method.equals("bind") && type.equals(BIND)) {
          body.visitMethodInsn(Opcodes.INVOKESTATIC, "java/net/InetAddress",
              "getLoopbackAddress", "()Ljava/net/InetAddress;", false);
          body.visitVarInsn(Opcodes.ASTORE, ADDRESS_ARGUMENT);
          patched = true;
        }
        return body;
      }
    }, 0);
    return out.toByteArray();
  }
}
